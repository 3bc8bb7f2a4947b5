"""Requests to the service."""

from tests.support.films import chest

KEY = "a-secret-of-enough-length"


def post(client, *images, files=None, headers=None, **data):
    uploads = [("image", ("film.bin", image, "text/plain")) for image in images or [chest()]]
    return client.post("/diagnose", files=uploads + list((files or {}).items()), data=data, headers=headers)
