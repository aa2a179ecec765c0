"""`review --web`: the review in a browser, served on loopback for as long as it lasts."""
