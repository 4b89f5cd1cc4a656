"""The versioned state that JSON and pickles both carry."""
