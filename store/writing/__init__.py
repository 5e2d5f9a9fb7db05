"""The one way in: `pipeline` takes every write, and the other modules are the rules that it runs."""
