"""Sessions: their life from start to removal, their PTYs, and the terminals attached to them."""
