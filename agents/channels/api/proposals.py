"""Confirming and declining a proposal."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.channels.api.serializers import ErrorSerializer, ProposalSerializer, RunSerializer
from agents.channels.api.views import OwnDataView, _checked, _errors
from agents.loop import proposals
from agents.models import Proposal


class ChoiceSerializer(serializers.Serializer[Any]):
    option = serializers.IntegerField(
        min_value=1, required=False, help_text="Counted from 1. Optional if there is one."
    )


class SettledSerializer(ProposalSerializer):
    run = RunSerializer(source="settled_by", help_text="The turn that says what was done.")

    class Meta(ProposalSerializer.Meta):
        fields = [*ProposalSerializer.Meta.fields, "run"]


class ConflictSerializer(ErrorSerializer):
    proposal = ProposalSerializer(required=False, allow_null=True, help_text="Alternatives, if there are any.")


class ProposalView(OwnDataView):
    def proposal(self, id: UUID) -> Proposal:
        return get_object_or_404(Proposal, pk=id, run__in=self.runs())


class ConfirmView(ProposalView):
    @extend_schema(
        operation_id="confirm_proposal",
        summary="Say yes to one option. Repeating the request does it once",
        request=ChoiceSerializer,
        responses={200: SettledSerializer, 409: ConflictSerializer, **_errors(403, 404, 415)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        proposal = self.proposal(id)
        number = _checked(ChoiceSerializer, request.data).get("option", 1 if len(proposal.options) == 1 else 0)
        run = proposals.confirm(proposal, number)
        proposal.refresh_from_db()
        if proposal.status == Proposal.Status.CONFIRMED:
            return Response(SettledSerializer(proposal).data)
        return Response(ConflictSerializer({"detail": run.answer, "proposal": run.proposal}).data, status=409)


class DeclineView(ProposalView):
    @extend_schema(
        operation_id="decline_proposal",
        summary="Say no",
        request=None,
        responses={200: SettledSerializer, **_errors(403, 404, 409)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        proposal = self.proposal(id)
        proposals.decline(proposal)
        proposal.refresh_from_db()
        return Response(SettledSerializer(proposal).data)
