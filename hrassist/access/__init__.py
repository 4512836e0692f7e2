"""Who may use the installation, and what is kept about them."""
