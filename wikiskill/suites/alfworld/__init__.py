"""ALFWorld's household games."""
