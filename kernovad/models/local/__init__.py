"""The embedded model: fetched once for each user, and served by llama.cpp in a child process."""
