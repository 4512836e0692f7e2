from django.urls import path

from hrassist.schedule.worktime import views

urlpatterns = [
    path("", views.profile, name="profile"),
    path("forget/", views.forget, name="profile-forget"),
]
