"""What the Retrain button does. `training` is the way in."""
