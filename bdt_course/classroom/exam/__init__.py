"""A supervised paper in many versions, and the key to each."""
