from django.urls import path

from agents.channels.chat import views

urlpatterns = [
    path("", views.chat, name="chat"),
    path("chat/<uuid:pk>/", views.chat, name="chat-conversation"),
    path("chat/runs/<uuid:pk>/", views.turn, name="chat-turn"),
    path("chat/runs/<uuid:pk>/feedback/", views.feedback, name="chat-feedback"),
    path("chat/runs/<uuid:pk>/choose/", views.choose, name="chat-choose"),
    path("chat/runs/<uuid:pk>/edit/", views.edit_card, name="chat-edit"),
    path("chat/runs/<uuid:pk>/report.csv", views.download, name="chat-download"),
    path("chat/cards/", views.open_card, name="chat-open-card"),
    path("chat/proposals/<uuid:pk>/", views.answer_proposal, name="chat-proposal"),
]
