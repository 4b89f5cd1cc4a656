"""The SQL view: `expression` directs, and `dialects` knows the engines."""
