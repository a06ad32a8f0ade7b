"""What a set of items loses, for each kind of data, and the search for sets that lose little."""
