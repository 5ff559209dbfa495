"""What agents remember: threads, and the order in which runs take their turns on them."""
