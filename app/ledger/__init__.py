"""What is known about a pull request, as values and pure functions. These models are the stored format."""
