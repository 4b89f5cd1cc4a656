"""ZeroR and OneR."""
