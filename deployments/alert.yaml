# Create them with: prefect automation create --from-file deployments/alert.yaml
# First replace BLOCK_ID with a notification block's id: `prefect block ls --output json`.
automations:
  - name: article-md needs attention
    trigger:
      type: event
      posture: Reactive
      expect: [article-md.run.finished]
      match:
        article-md.alert: "true" # not for old failures or dry runs
    actions:
      - &notify
        type: send-notification
        block_document_id: BLOCK_ID
        subject: "article-md: {{ event.payload.state }}"
        body: |-
          {{ event.payload.message }}
          {% for code, files in event.payload.errors.items() %}{{ code }}: {{ files }}
          {% endfor %}{% if event.payload.report_dir %}Report: {{ event.payload.report_dir }}
          {% endif %}{{ event.payload.url or "" }}

  - name: article-md crashed
    trigger:
      type: event
      posture: Reactive
      expect: [prefect.flow-run.Crashed]
      match:
        prefect.state-message: "!*termination signal*" # the first one tells of SIGTERM
      match_related: &our_flow
        prefect.resource.role: flow
        prefect.resource.name: convert-articles
    actions:
      - <<: *notify
        subject: "article-md: Crashed"
        body: |-
          {{ flow_run.name }} crashed: {{ flow_run.state.message }}
          The next run resumes its work.
          {{ flow_run | ui_url }}

  # A run whose machine went down would stay Running. A live one beats every 3 minutes.
  - name: article-md lost a run
    trigger:
      type: event
      posture: Proactive
      after: [prefect.flow-run.heartbeat]
      expect: [prefect.flow-run.*]
      match_related: *our_flow
      for_each: [prefect.resource.id]
      within: 600 # seconds
    actions:
      - type: change-flow-run-state
        state: CRASHED
        message: >-
          Its heartbeat stopped. Check that its machine is up and can reach the server.
          If only the server was away, the run goes back to Running by itself.

  - name: article-md has gone silent
    trigger:
      type: event
      posture: Proactive
      after: [article-md.run.finished]
      expect: [article-md.run.finished]
      match:
        article-md.scope: whole
        article-md.state: [Completed, CompletedWithFailures, Failed] # not one that was stopped
      within: 93600 # 26 hours, for a daily schedule
    actions:
      - <<: *notify
        subject: "article-md: the schedule has gone silent"
        body: |-
          No run of a whole manifest has reached its end in the time expected.
          Check that `article-md serve` or the worker is running, and that the deployment is not paused.
