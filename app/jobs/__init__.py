"""What a worker does with each request: authorise, read, deliberate, record, publish."""
