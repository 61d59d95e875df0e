"""Vision towers, and the configs that join them to a decoder."""
