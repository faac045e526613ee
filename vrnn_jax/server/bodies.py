"""The shapes of the requests' bodies."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Base64Bytes, BaseModel, Field

from vrnn_jax.jobs.mark import corrections
from vrnn_jax.results.changes import REDLINE_AUTHOR, Affected
from vrnn_jax.text.language import checked_language

MOST_ROWS = 20_000  # A task's rows and results all lie in memory.
MOST_CORRECTIONS = 5 * MOST_ROWS  # A client may also send those of other tables.
_MOST_TEXTS = 100  # On side a: sources, or references.
_LONGEST_FILE_NAME = 300  # File systems allow about 255 characters.

JobName = Literal["explain", "check", "diff", "mark"]


class InALanguage(BaseModel):
    language: Annotated[str | None, AfterValidator(checked_language)] = Field(
        None, description="An ISO 639-1 code. By default it is detected."
    )


class TwoTexts(InALanguage):
    a: str = Field(description="The source, or the old version.")
    b: str = Field(description="What is checked against it.")


class TwoVersions(TwoTexts):
    only: list[Affected] = Field([], description="Keep the changes that affect one of these.")


class SourcesAndText(InALanguage):
    a: str | list[str] = Field(description="One source, or a list of them.")
    b: str = Field(description="The text to check.")
    question: str | None = Field(None, description="The question that the text answers.")


class ReferencesAndAnswer(InALanguage):
    a: str | list[str] = Field(description="One right answer, or a list of them.")
    b: str | None = Field(description="The answer to mark.")
    question: str | None = None


class Upload(BaseModel):
    """A file that is sent with the request."""

    name: str = Field(
        max_length=_LONGEST_FILE_NAME, description="Only its extension is used, and it is shown."
    )
    data: Base64Bytes


class RedlineOrder(BaseModel):
    a: str | Upload = Field(description="The old version.")
    b: str | Upload = Field(description="The new version.")
    author: str = Field(REDLINE_AUTHOR, description="The name on the changes and the comments.")
    comments: bool = True


class Order(BaseModel):
    """Texts or files for a and b; or a table, with a as the reference if it has none."""

    job: JobName
    a: list[str | Upload] = Field([], max_length=_MOST_TEXTS)
    b: str | Upload = ""
    question: str | None = None
    table: Upload | None = None
    columns: list[str] | None = None
    header: Literal["auto", "yes", "no"] = "auto"
    sheet: str | None = None


class SchemeAndResponses(BaseModel):
    a: str | Upload = Field(description="The scheme of the whole test.")
    table: Upload = Field(description="The answers, with a pupil a row.")
    columns: list[str] | None = Field(None, description="Each question's, if headers don't say.")
    header: Literal["auto", "yes", "no"] = "auto"
    sheet: str | None = None
    format: Literal["json", "csv", "tsv", "xlsx", "html", "text", "feedback"] = Field(
        "json", description="json has a line for each answer, and feedback is a Word file."
    )


class Correction(BaseModel):
    """One pair with a reader's label."""

    a: list[str] = Field(min_length=1, max_length=_MOST_TEXTS)
    b: str
    question: str | None = None
    label: str
    row: str | None = Field(None, description="The row's id or number in its table.")
    meta: dict[str, Any] = Field({}, description="The row's other cells, such as a name.")


class Corrections(BaseModel):
    """Labelled pairs, to be written as a table to tune on."""

    job: JobName
    rows: list[Correction] = Field(max_length=MOST_ROWS)
    marks: list[corrections.Correction] = Field([], max_length=MOST_CORRECTIONS)
