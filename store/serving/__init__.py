"""The one way out: `pipeline` serves every record that an agent reads."""
