"""The routes for conversations, runs, feedback and policy search."""

from typing import Any, cast
from uuid import UUID

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from agents import services
from agents.channels.api import serializers, waiting
from agents.channels.api.serializers import RELATED
from agents.models import Conversation, Run
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies.search import search


def _errors(*statuses: int) -> dict[Any, Any]:
    return {(status, "application/json"): serializers.ErrorSerializer for status in (400, 401, *statuses)}


def _checked(serializer_class: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class OwnDataView(APIView):
    """Every lookup starts from the caller. HR reads other people's transcripts in the admin, where that is logged."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def conversations(self) -> QuerySet[Conversation]:
        return Conversation.objects.open_to(self.user)

    def runs(self) -> QuerySet[Run]:
        return Run.objects.open_to(self.user).prefetch_related(*RELATED)

    def run(self, run_id: UUID) -> Run:
        return get_object_or_404(self.runs(), pk=run_id)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


class ConversationPages(PageNumberPagination):
    page_size = 50


class ConversationsView(OwnDataView):
    pagination_class = ConversationPages

    @extend_schema(
        operation_id="list_conversations",
        summary="Your conversations, latest first",
        responses={200: serializers.ConversationSerializer(many=True), **_errors(404)},
    )
    def get(self, request: Request) -> Response:
        pages = self.pagination_class()
        page = pages.paginate_queryset(self.conversations().order_by("-updated_at", "pk"), request)
        return pages.get_paginated_response(serializers.ConversationSerializer(page, many=True).data)

    @extend_schema(
        operation_id="start_conversation",
        summary="Start a conversation",
        request=None,
        responses={201: serializers.ConversationSerializer, **_errors(403, 415)},
    )
    def post(self, request: Request) -> Response:
        _checked(Serializer, request.data)
        return Response(serializers.ConversationSerializer(services.start_conversation(self.user)).data, status=201)


class ConversationView(OwnDataView):
    @extend_schema(
        operation_id="get_conversation",
        summary="A conversation with its runs",
        responses={200: serializers.ConversationWithRunsSerializer, **_errors(404)},
    )
    def get(self, request: Request, id: UUID) -> Response:
        conversation = get_object_or_404(self.conversations().prefetch_related(Prefetch("runs", self.runs())), pk=id)
        return Response(serializers.ConversationWithRunsSerializer(conversation).data)


class MessagesView(OwnDataView):
    @extend_schema(
        operation_id="send_message",
        summary="Ask a question",
        parameters=[
            serializers.WaitSerializer,
            OpenApiParameter(
                "Idempotency-Key",
                location="header",
                description="Up to 200 characters. The same key and text again return the first run.",
            ),
        ],
        request=serializers.MessageSerializer,
        responses={200: serializers.RunSerializer, **_errors(403, 404, 409, 415, 429, 503)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        conversation = get_object_or_404(self.conversations(), pk=id)
        conversation.user = self.user  # Already loaded.
        wait_seconds = _checked(serializers.WaitSerializer, request.query_params)["wait"]
        text = _checked(serializers.MessageSerializer, request.data)["text"]
        run = services.send_message(conversation, text, idempotency_key=request.headers.get("Idempotency-Key", ""))
        # A worker may already have moved it on.
        run.refresh_from_db()
        # Before its first step a run has none of these, and an empty queryset costs no query.
        related = [
            name if run.steps_done else Prefetch(name, getattr(run, name).model.objects.none()) for name in RELATED
        ]
        prefetch_related_objects([run], *related)
        return waiting.RunResponse(run, wait_seconds)


class RunView(OwnDataView):
    @extend_schema(
        operation_id="get_run",
        summary="A run",
        parameters=[serializers.WaitSerializer],
        responses={200: serializers.RunSerializer, **_errors(404)},
    )
    def get(self, request: Request, id: UUID) -> Response:
        return waiting.RunResponse(self.run(id), _checked(serializers.WaitSerializer, request.query_params)["wait"])


class ChooseView(OwnDataView):
    @extend_schema(
        operation_id="take_choice",
        summary="Take one of a run's choices, which makes a new run",
        parameters=[serializers.WaitSerializer],
        request=serializers.ChooseSerializer,
        responses={200: serializers.RunSerializer, **_errors(403, 404, 415, 429, 503)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        run = self.run(id)
        wait_seconds = _checked(serializers.WaitSerializer, request.query_params)["wait"]
        chosen = services.choose(run, _checked(serializers.ChooseSerializer, request.data)["choice"])
        return waiting.RunResponse(self.run(chosen.pk), wait_seconds)


class EditView(OwnDataView):
    @extend_schema(
        operation_id="edit_card",
        summary="Change values on a run's card, which makes a new run",
        parameters=[serializers.WaitSerializer],
        request=serializers.EditSerializer,
        responses={
            200: serializers.RunSerializer,
            **_errors(403, 404, 415, 429, 503),
            (400, "application/json"): serializers.InvalidEditSerializer,
        },
    )
    def post(self, request: Request, id: UUID) -> Response:
        run = self.run(id)
        wait_seconds = _checked(serializers.WaitSerializer, request.query_params)["wait"]
        edit = services.edit_card(run, _checked(serializers.EditSerializer, request.data)["values"])
        return waiting.RunResponse(self.run(edit.pk), wait_seconds)


class EventsView(OwnDataView):
    @extend_schema(
        operation_id="follow_run",
        summary="A run's steps as they happen",
        description="Server-sent events: a `step` for each step, with its number as id, then `answer` with the run.",
        parameters=[OpenApiParameter("Last-Event-ID", int, "header", description="Resume after this step.")],
        responses={(200, "text/event-stream"): str, **_errors(404)},
    )
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        run = self.run(id)
        try:
            after_step = int(request.headers.get("Last-Event-ID") or 0)
        except ValueError:
            raise Refusal(_("Last-Event-ID must be the number of a step.")) from None
        return StreamingHttpResponse(
            waiting.events(run.pk, after_step),
            content_type="text/event-stream",
            # nginx would otherwise hold the steps back until the stream ends.
            headers={"X-Accel-Buffering": "no"},
        )


class FeedbackView(OwnDataView):
    @extend_schema(
        operation_id="rate_run",
        summary="Rate an answer, or take the rating back",
        request=serializers.FeedbackSerializer,
        responses={200: serializers.RunSerializer, **_errors(403, 404, 415)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        run = self.run(id)
        services.rate(run, _checked(serializers.FeedbackSerializer, request.data)["feedback"])
        return Response(serializers.RunSerializer(self.run(id)).data)


class SearchView(OwnDataView):
    @extend_schema(
        operation_id="search_policies",
        summary="Passages of the policies you may read, best first",
        parameters=[serializers.SearchQuerySerializer],
        responses={200: serializers.SearchResultsSerializer, **_errors()},
    )
    def get(self, request: Request) -> Response:
        query = _checked(serializers.SearchQuerySerializer, request.query_params)
        hits = search(Viewer.of(self.user), query["q"], query["k"])
        return Response(serializers.SearchResultsSerializer({"results": hits}).data)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    sentence = _("There is no such address in the API; ids are UUIDs, and every address ends with a slash.")
    return JsonResponse({"detail": sentence}, status=404)
