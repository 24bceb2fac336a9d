"""The worker process. It sends each job to the code that does it, and recovers those that fail."""
