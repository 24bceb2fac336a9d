"""Records a person's choice."""
