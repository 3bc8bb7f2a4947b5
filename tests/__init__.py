import os

# The hub's client overflows on a longer wait than the system can poll for, which some machines set.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"
