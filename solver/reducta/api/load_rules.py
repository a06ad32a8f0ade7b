"""`load_rules`: open rules that were stored."""

import os

from reducta.api.rule_list import Rules
from reducta.common.status import Status
from reducta.io.files import require_file_name
from reducta.io.readers.naming import naming
from reducta.io.readers.source import Source
from reducta.learning.model_file import loaded


def load_rules(path: str | os.PathLike[str]) -> Rules:
    """Open the rules that `Rules.save`, or the `rules` command with a `.json` output, has stored.

    Args:
        path: The file. It holds plain values only, so opening it runs no code.

    Returns:
        The rules, which `predict` as they did before they were stored.

    Raises:
        InputError: If the file is no such model, is damaged, or is of a later version.

    Example:
        >>> import pathlib, tempfile, pandas as pd, reducta
        >>> frame = pd.DataFrame({"dose": range(0, 60, 2), "ill": ["no"] * 15 + ["yes"] * 15})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "model.json")
        ...     reducta.rules(reducta.Table(frame, "ill")).save(path)
        ...     rules = reducta.load_rules(path)
        >>> list(rules.predict(pd.DataFrame({"dose": [3, 41]})))
        ['no', 'yes']
    """
    require_file_name(path, "load_rules")
    with naming(path):
        found = loaded(Source(path).text)
        status = Status.COMPLETE if found.complete else Status.LIMITED
        rules = Rules(
            found.rules, found.model, len(found.rules), found.uncertain, status, found.reason
        )
        # Preparing the rules shows at once whether they fit their schema.
        rules.items  # noqa: B018
    return rules
