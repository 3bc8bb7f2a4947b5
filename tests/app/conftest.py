from tests.support.shared_models import loaded_models, shared_models  # noqa: F401
