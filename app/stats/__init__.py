"""What the reviews were worth: facts from the record, their figures, and the page that shows them."""
