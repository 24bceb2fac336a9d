"""What commands share when they run in a worker: the pull request, the person who asked, and the run."""
