from django.urls import path

from policies.service_links import views

urlpatterns = [
    path("", views.service_list, name="service-list"),
    path("<int:pk>/", views.service_form, name="service-form"),
    path("sent/<int:pk>/", views.submission, name="service-submission"),
]
