"""The shapes of the API's requests and responses."""

import math
from typing import Any, get_args

from django.conf import settings
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.core.cards import FieldType
from agents.core.steps import card_of, choices_of
from agents.models import Conversation, Outcome, Proposal, Run, Step
from agents.oversight.approved.models import Correction
from agents.oversight.review import approved_steps as approved

MAX_WAIT_SECONDS = 300
MAX_SEARCH_RESULTS = 50
# What `RunSerializer` reads beside the run.
RELATED = ("steps", "proposals", "corrections")


class StepSerializer(serializers.ModelSerializer[Step]):
    action_input = serializers.DictField()

    class Meta:
        model = Step
        fields = ["number", "agent", "thought", "action", "action_input", "observation", "ms"]


class CitationSerializer(serializers.Serializer[Any]):
    document = serializers.CharField()
    section = serializers.CharField()
    quote = serializers.CharField(help_text="The words relied on, verbatim from the passage.")
    passage = serializers.CharField(help_text="The stored passage, as it stood when it was cited.")
    url = serializers.CharField(help_text="The path of the page that shows the passage in its document.")
    is_recognised = serializers.BooleanField(default=False, help_text="It was read from a scan, and may be misread.")


class UsageSerializer(serializers.Serializer[Any]):
    model_calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    """An action that waits for a yes."""

    options = serializers.SerializerMethodField(
        help_text="Each has a `label`. A meeting's also has `start`, `end` and `attendees`."
    )

    class Meta:
        model = Proposal
        fields = ["id", "kind", "status", "options", "chosen"]

    def get_options(self, proposal: Proposal) -> list[dict[str, Any]]:
        return [{"label": option["label"], **option["shown"]} for option in proposal.options]


class CardFieldSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        # Not attributes, since a serializer has a `label` and a `required` of its own.
        return {
            "name": serializers.CharField(help_text="Its key in `values`."),
            "label": serializers.CharField(),
            "type": serializers.ChoiceField(get_args(FieldType)),
            "required": serializers.BooleanField(),
            "editable": serializers.BooleanField(),
            "options": serializers.ListField(child=serializers.DictField(), help_text="Each `value` and its `label`."),
            "help": serializers.CharField(allow_blank=True),
            "error": serializers.CharField(allow_blank=True),
        }


class CardSerializer(serializers.Serializer[Any]):
    """What the assistant understood, as values that can be edited."""

    def get_fields(self) -> dict[str, Any]:
        return {
            "kind": serializers.CharField(),
            "title": serializers.CharField(),
            "values": serializers.DictField(),
            "fields": CardFieldSerializer(many=True),
        }


class OfferedChoiceSerializer(serializers.Serializer[Any]):
    """One thing that the message may have meant."""

    def get_fields(self) -> dict[str, Any]:
        return {
            "label": serializers.CharField(help_text="Plain text."),
            "preview": serializers.CharField(help_text="The sentence or value that it would give, as plain text."),
        }


class ChooseSerializer(serializers.Serializer[Any]):
    choice = serializers.IntegerField(min_value=1, help_text="Counted from 1.")


class EditSerializer(serializers.Serializer[Any]):
    values = serializers.DictField(help_text="The card's values that change.")


class CorrectionSerializer(serializers.ModelSerializer[Correction]):
    """What HR wrote to the asker about this answer."""

    text = serializers.CharField(help_text="Plain text.")
    is_unread = serializers.BooleanField(help_text="True until the asker has opened the conversation's page.")

    class Meta:
        model = Correction
        fields = ["text", "is_unread", "created_at"]


class ApprovedSerializer(serializers.Serializer[Any]):
    question = serializers.CharField(help_text="The general question, as HR worded it.")
    approved_on = serializers.DateField()


class RunSerializer(serializers.ModelSerializer[Run]):
    """One message and the work of answering it."""

    status = serializers.ChoiceField(Run.Status.choices)
    outcome = serializers.ChoiceField(Outcome.choices, allow_blank=True, help_text="Empty until the run is done.")
    reasoner = serializers.ChoiceField(Run.Reasoner.choices)
    answer = serializers.CharField(allow_blank=True, help_text="Markdown.")
    citations = CitationSerializer(many=True)
    steps = StepSerializer(many=True)
    usage = serializers.SerializerMethodField()
    choices = serializers.SerializerMethodField(help_text="At most six, and usually none.")
    card = serializers.SerializerMethodField()
    proposal = ProposalSerializer(allow_null=True, help_text="The last of `proposals`.")
    proposals = ProposalSerializer(many=True, help_text="Several when one message asked for several things.")
    approved = serializers.SerializerMethodField(help_text="One for each part of the answer that HR approved.")
    corrections = CorrectionSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            "id",
            "conversation",
            "text",
            "status",
            "outcome",
            "reasoner",
            "answer",
            "citations",
            "steps",
            "usage",
            "choices",
            "card",
            "proposal",
            "proposals",
            "approved",
            "corrections",
            "feedback",
            "created_at",
            "finished_at",
        ]

    @extend_schema_field(ApprovedSerializer(many=True))
    def get_approved(self, run: Run) -> list[dict[str, Any]]:
        return [dict(ApprovedSerializer(badge).data) for badge in approved.badges(run)]

    @extend_schema_field(OfferedChoiceSerializer(many=True))
    def get_choices(self, run: Run) -> list[dict[str, Any]]:
        return [choice.model_dump(include={"label", "preview"}) for choice in choices_of(run)]

    @extend_schema_field(CardSerializer(allow_null=True))
    def get_card(self, run: Run) -> dict[str, Any] | None:
        return card.model_dump(include={"kind", "title", "values", "fields"}) if (card := card_of(run)) else None

    @extend_schema_field(UsageSerializer)
    def get_usage(self, run: Run) -> dict[str, int]:
        steps = run.steps.all()
        return {
            name: sum(getattr(step, name) for step in steps)
            for name in ("model_calls", "input_tokens", "output_tokens")
        }


class ConversationSerializer(serializers.ModelSerializer[Conversation]):
    class Meta:
        model = Conversation
        fields = ["id", "title", "created_at", "updated_at"]
        read_only_fields = fields


class ConversationWithRunsSerializer(ConversationSerializer):
    runs = RunSerializer(many=True)

    class Meta(ConversationSerializer.Meta):
        fields = [*ConversationSerializer.Meta.fields, "runs"]


@extend_schema_field({"type": "string", "minLength": 1, "maxLength": settings.MAX_MESSAGE_CHARACTERS})
class MessageText(serializers.Field[str, Any, str, Any]):
    """Any string. The service decides what is empty or too long, so that pages and API say the same."""

    default_error_messages = {"invalid": _("This field must be a string.")}

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class MessageSerializer(serializers.Serializer[Any]):
    text = MessageText()


class FeedbackSerializer(serializers.Serializer[Any]):
    feedback = serializers.ChoiceField(
        Run.Feedback.choices,
        allow_blank=True,
        error_messages={"invalid_choice": _("This field must be “up”, “down” or empty.")},
    )


class WaitSerializer(serializers.Serializer[Any]):
    wait = serializers.FloatField(
        min_value=0,
        default=0,
        help_text=f"Seconds to wait for the run to end. More than {MAX_WAIT_SECONDS} counts as {MAX_WAIT_SECONDS}.",
    )

    def validate_wait(self, seconds: float) -> float:
        if math.isnan(seconds):
            self.fields["wait"].fail("invalid")
        return min(seconds, MAX_WAIT_SECONDS)


class SearchQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS, help_text="A question or keywords.")
    k = serializers.IntegerField(min_value=1, max_value=MAX_SEARCH_RESULTS, default=5, help_text="How many passages.")


class HitSerializer(serializers.Serializer[Any]):
    document = serializers.CharField()
    section = serializers.CharField()
    passage = serializers.CharField()
    score = serializers.FloatField(help_text="Higher is better, within one response.")


class SearchResultsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="One sentence that names the cause.")


class InvalidEditSerializer(ErrorSerializer):
    def get_fields(self) -> dict[str, Any]:
        errors = serializers.DictField(child=serializers.CharField(), required=False, help_text="By field name.")
        return {**super().get_fields(), "errors": errors}
