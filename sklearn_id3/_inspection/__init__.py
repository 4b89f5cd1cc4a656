"""Tables that say why a model splits, predicts and scores as it does."""
