"""What commands share when they run in a terminal: the checkout, run folders and printing."""
