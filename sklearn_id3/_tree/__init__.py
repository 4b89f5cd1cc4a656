"""The fitted tree as flat arrays. It knows nothing of learning."""
