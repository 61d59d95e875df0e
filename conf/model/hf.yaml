# A config.json, its folder or a Hub id.
path: ???
