from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from agents.channels.api import proposals, views

app_name = "api"
urlpatterns = [
    path("conversations/", views.ConversationsView.as_view(), name="conversations"),
    path("conversations/<uuid:id>/", views.ConversationView.as_view(), name="conversation"),
    path("conversations/<uuid:id>/messages/", views.MessagesView.as_view(), name="messages"),
    path("runs/<uuid:id>/", views.RunView.as_view(), name="run"),
    path("runs/<uuid:id>/choose/", views.ChooseView.as_view(), name="choose"),
    path("runs/<uuid:id>/edit/", views.EditView.as_view(), name="edit"),
    path("runs/<uuid:id>/events/", views.EventsView.as_view(), name="events"),
    path("runs/<uuid:id>/feedback/", views.FeedbackView.as_view(), name="feedback"),
    path("proposals/<uuid:id>/confirm/", proposals.ConfirmView.as_view(), name="confirm"),
    path("proposals/<uuid:id>/decline/", proposals.DeclineView.as_view(), name="decline"),
    path("cases/", include("agents.channels.api.cases")),
    path("policies/search/", views.SearchView.as_view(), name="search"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    re_path("", views.no_such_route),
]
