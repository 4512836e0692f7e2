"""The caller's own cases, under /api/v1/cases/."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.channels.api.serializers import ErrorSerializer
from agents.channels.api.views import ConversationPages, OwnDataView
from agents.oversight.cases import owners, screening, services, wording
from agents.oversight.cases.models import REFERENCE_PATTERN, Case

KEY = OpenApiParameter("Idempotency-Key", location="header", description="The same key and text again are stored once.")
ERRORS: dict[Any, Any] = {(status, "application/json"): ErrorSerializer for status in (400, 401, 403, 404, 415)}
MAX_EXCLUDED = 200


class CaseSerializer(serializers.Serializer[Any]):
    reference = serializers.CharField()
    status = serializers.CharField(help_text="`open` (waiting for HR), `answered` or `closed`.")
    owner = serializers.CharField(allow_null=True)
    due_on = serializers.DateField()
    is_overdue = serializers.BooleanField()
    is_confidential = serializers.BooleanField()
    transcript_until = serializers.DateTimeField(allow_null=True, help_text="Null when no transcript is attached.")
    conversation = serializers.UUIDField(source="conversation_id")
    created_at = serializers.DateTimeField()


class CaseMessageSerializer(serializers.Serializer[Any]):
    author = serializers.CharField()
    is_from_hr = serializers.BooleanField()
    is_unread = serializers.BooleanField()
    text = serializers.CharField(help_text="Plain text.")
    created_at = serializers.DateTimeField()


class CaseWithMessagesSerializer(CaseSerializer):
    messages = serializers.SerializerMethodField()
    warning = serializers.SerializerMethodField(help_text="Not empty when nobody can handle the case.")
    notice = serializers.SerializerMethodField(help_text="Help to show, if the reply just sent is sensitive.")

    @extend_schema_field(CaseMessageSerializer(many=True))
    def get_messages(self, case: Case) -> Any:
        return CaseMessageSerializer(case.messages.select_related("author"), many=True).data

    def get_notice(self, case: Case) -> str:
        return str(self.context.get("notice", ""))

    def get_warning(self, case: Case) -> str:
        return wording.warning(case)


class CaseReplySerializer(serializers.Serializer[Any]):
    text = serializers.CharField()


class ExclusionSerializer(serializers.Serializer[Any]):
    excluded = serializers.ListField(
        child=serializers.IntegerField(),
        default=list,
        max_length=MAX_EXCLUDED,
        help_text="Ids of handlers to leave out.",
    )

    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError as error:
            # A list's faults come by position, and an error is one sentence.
            faults: Any = error.detail
            if isinstance(faults.get("excluded"), dict):
                raise serializers.ValidationError({"excluded": ["Give the handlers' ids as whole numbers."]}) from None
            raise


class ConcernSerializer(CaseReplySerializer, ExclusionSerializer):
    conversation = serializers.UUIDField(required=False, help_text="One of yours, to attach and make confidential.")


class HandlerSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class CasesView(OwnDataView):
    pagination_class = ConversationPages

    @extend_schema(
        operation_id="list_cases",
        summary="Your cases, latest first",
        responses={200: CaseSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        pages = self.pagination_class()
        page = pages.paginate_queryset(services.own_cases(self.user), request)
        return pages.get_paginated_response(CaseSerializer(page, many=True).data)


class CaseView(OwnDataView):
    @extend_schema(
        operation_id="get_case",
        summary="A case with its messages, which then count as read",
        responses={200: CaseWithMessagesSerializer, **ERRORS},
    )
    def get(self, request: Request, reference: str) -> Response:
        case = get_object_or_404(services.own_cases(self.user), pk=reference)
        shown = list(case.messages.filter(is_unread=True))
        response = Response(CaseWithMessagesSerializer(case).data)
        services.mark_read(shown)
        return response


class CaseMessagesView(OwnDataView):
    @extend_schema(
        operation_id="write_to_hr",
        summary="Reply in a case",
        parameters=[KEY],
        request=CaseReplySerializer,
        responses={201: CaseWithMessagesSerializer, **ERRORS},
    )
    def post(self, request: Request, reference: str) -> Response:
        case = get_object_or_404(services.own_cases(self.user), pk=reference)
        body = CaseReplySerializer(data=request.data)
        body.is_valid(raise_exception=True)
        key = request.headers.get("Idempotency-Key", "")
        sent, notice = screening.write_to_hr(case, body.validated_data["text"], actor=self.user, key=key)
        return Response(CaseWithMessagesSerializer(sent.case, context={"notice": notice}).data, status=201)


class CaseReadersView(OwnDataView):
    @extend_schema(
        operation_id="list_case_readers",
        summary="Who can read a case of yours",
        responses={200: HandlerSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, reference: str) -> Response:
        case = get_object_or_404(services.own_cases(self.user), pk=reference)
        return Response(HandlerSerializer(owners.handlers(case), many=True).data)

    @extend_schema(
        operation_id="keep_case_from",
        summary="Keep a case of yours from some of them",
        request=ExclusionSerializer,
        responses={200: HandlerSerializer(many=True), **ERRORS},
    )
    def post(self, request: Request, reference: str) -> Response:
        case = get_object_or_404(services.own_cases(self.user), pk=reference)
        body = ExclusionSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        services.keep_from(case, body.validated_data["excluded"], actor=self.user)
        return self.get(request, reference)


class ConcernsView(OwnDataView):
    @extend_schema(
        operation_id="report_concern",
        summary="Report a concern to confidential HR",
        parameters=[KEY],
        request=ConcernSerializer,
        responses={201: CaseWithMessagesSerializer, **ERRORS},
    )
    def post(self, request: Request) -> Response:
        body = ConcernSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        given = body.validated_data
        case = services.report_concern(
            self.user,
            given["text"],
            key=request.headers.get("Idempotency-Key", ""),
            excluded=given["excluded"],
            conversation=get_object_or_404(self.conversations(), pk=pk) if (pk := given.get("conversation")) else None,
        )
        return Response(CaseWithMessagesSerializer(case).data, status=201)


class HandlersView(OwnDataView):
    @extend_schema(
        operation_id="list_confidential_handlers",
        summary="Who would be able to read a concern of yours",
        responses={200: HandlerSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        return Response(HandlerSerializer(owners.handlers_for(self.user, is_confidential=True), many=True).data)


urlpatterns = [
    path("", CasesView.as_view(), name="cases"),
    path("concerns/", ConcernsView.as_view(), name="concerns"),
    path("handlers/", HandlersView.as_view(), name="handlers"),
    re_path(rf"^(?P<reference>{REFERENCE_PATTERN})/$", CaseView.as_view(), name="case"),
    re_path(rf"^(?P<reference>{REFERENCE_PATTERN})/messages/$", CaseMessagesView.as_view(), name="case-messages"),
    re_path(rf"^(?P<reference>{REFERENCE_PATTERN})/readers/$", CaseReadersView.as_view(), name="case-readers"),
]
