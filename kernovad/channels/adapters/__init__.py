"""One module for each type of channel, with its class as `ADAPTER`; and what several of them share."""
