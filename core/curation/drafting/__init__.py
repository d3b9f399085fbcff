"""`wiki draft`: the user's model writes a topic page from approved claims, code checks it, and a person confirms."""
