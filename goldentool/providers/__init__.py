"""The model providers' wire formats, and the way to reach them."""
