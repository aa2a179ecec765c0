"""What the commands do. A workflow returns data and prints nothing."""
