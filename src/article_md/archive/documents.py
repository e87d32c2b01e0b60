"""Reading a document that the catalog names."""

from article_md import storage
from article_md.model.errors import RunError


def read_document(address: str) -> bytes | None:
    """Its content, which is empty if it is missing. None if this one file cannot be read.

    Raises RunError if the storage itself does not answer, since then nothing can be concluded.
    """
    try:
        return storage.at(address).read(address)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        if storage.is_transient(error) or storage.has_bad_credentials(error):
            raise RunError(f"Cannot read {address}: {storage.reason(error)}.") from None
        return None
