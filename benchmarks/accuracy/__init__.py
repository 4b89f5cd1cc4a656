"""How well the trees predict, beside their peers."""
