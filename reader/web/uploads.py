from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from reader.errors import Refusal

LARGEST_UPLOAD = 1_000_000_000  # an export of 100,000 articles is about half of this


def uploaded(request: HttpRequest, largest: int = LARGEST_UPLOAD) -> UploadedFile:
    if not (file := request.FILES.get("file")):
        raise Refusal("Choose a file first.")
    if (file.size or 0) > largest:
        raise Refusal(f"The file is larger than the limit of {largest / 1e6:g} MB.")
    return file
