"""Papers and blueprints that people wrote."""
