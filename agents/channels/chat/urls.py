from django.urls import path

from agents.channels.chat import views

urlpatterns = [
    path("", views.chat, name="chat"),
    path("chat/<uuid:pk>/", views.chat, name="chat-conversation"),
    path("chat/runs/<uuid:pk>/", views.turn, name="chat-turn"),
    path("chat/runs/<uuid:pk>/feedback/", views.feedback, name="chat-feedback"),
    path("chat/proposals/<uuid:pk>/", views.answer_proposal, name="chat-proposal"),
]
