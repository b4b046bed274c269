"""Views of a workspace's saved records. Nothing here calls a model."""
