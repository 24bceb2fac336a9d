"""Which plans of a pull request are to be reviewed, and when. The App, the Action and the terminal all ask here."""
