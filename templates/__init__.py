"""Every word that is posted or served."""
