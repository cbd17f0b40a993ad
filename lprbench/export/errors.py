class ExportError(Exception):
    """An artefact could not be made, or failed a check. Other artefacts are not affected."""
