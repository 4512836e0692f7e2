from django.urls import path

from hrassist.schedule.leave import views

urlpatterns = [
    path("", views.overview, name="leave"),
    path("<int:pk>/", views.leave_request, name="leave-request"),
]
