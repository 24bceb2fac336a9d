"""Works out requirements, a design and slices with the team."""
