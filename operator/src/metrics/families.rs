//! The names, labels and buckets. All but `pyrite_*` are those of baremetal-operator and its framework.

use prometheus::core::Collector;
use prometheus::{
    DEFAULT_BUCKETS, GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry,
};

const HOST: &[&str] = &["namespace", "host"];
const CONTROLLER: &[&str] = &["controller"];
const QUEUE: &[&str] = &["controller", "name"];

const SLOW: &[f64] = &[30.0, 90.0, 180.0, 360.0, 720.0, 1440.0];
const QUEUE_BUCKETS: &[f64] =
    &[1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0];
const RECONCILE_BUCKETS: &[f64] =
    &[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

macro_rules! families {
    ($($kind:ty { $($field:ident: $name:literal, $labels:expr, $help:literal $(, $buckets:expr)?;)* })*) => {
        pub struct Families {
            $($(pub $field: $kind,)*)*
        }

        impl Families {
            pub fn register(registry: &Registry) -> prometheus::Result<Self> {
                Ok(Self {$($(
                    $field: {
                        let options = Opts::new($name, $help);
                        $(let options = HistogramOpts::from(options).buckets($buckets.to_vec());)?
                        let labels: &[&str] = $labels;
                        let family = <$kind>::new(options, labels)?;
                        if labels.is_empty() && $name.ends_with("_total") {
                            // A plain counter reads 0 before its first event. A gauge is unknown.
                            family.get_metric_with_label_values(labels)?;
                        }
                        registered(registry, family)?
                    },
                )*)*})
            }
        }
    };
}

fn registered<T: Collector + Clone + 'static>(to: &Registry, family: T) -> prometheus::Result<T> {
    to.register(Box::new(family.clone())).map(|()| family)
}

families! {
    IntCounterVec {
        reconciles: "metal3_reconcile_total", HOST, "Reconciles over a host";
        failed_reconciles: "metal3_reconcile_error_total", &[], "Reconciles that ended in a failed request";
        host_errors: "metal3_host_error_total", &["error_type"], "Errors stored in a host's status";
        power_changes: "metal3_operation_power_change_total", &["namespace", "host", "on_off"],
            "Power requests that Ironic accepted";
        state_changes: "metal3_provisioning_state_change_total", &["prev_state", "new_state"],
            "Stored changes of state";
        bad_config_data: "metal3_host_config_data_error_total", &["host_data_type"],
            "Errors about the data for a config drive";
        delayed_provisioning: "metal3_delayed__provisioning_total", HOST,
            "Waits for a slot, other than to deprovision";
        delayed_deprovisioning: "metal3_delayed__deprovisioning_total", HOST,
            "Waits for a slot to deprovision";
        missing_credentials: "metal3_credentials_missing_total", &[],
            "Errors about a BMC Secret that does not exist";
        invalid_credentials: "metal3_credentials_invalid_total", &[],
            "Errors about a BMC Secret's contents or a BMC's address";
        unreadable_credentials: "metal3_credentials_unhandled_error_total", &[],
            "Failed reads of a BMC Secret";
        updated_credentials: "metal3_credentials_updated_total", &[],
            "Versions of a BMC Secret given to Ironic";
        no_management_access: "metal3_credentials_no_management_access_total", &[],
            "Registrations that failed in Ironic";
        registrations: "metal3_host_registration_required_total", &[], "Nodes created for hosts";
        unmanaged: "metal3_host_unmanaged_total", &[], "Hosts found to have no BMC details";
        skipped_deprovisioning: "metal3_delete_without_deprovisioning_total", &[],
            "Deletions that gave up deprovisioning";
        skipped_power_off: "metal3_delete_without_powering_off_total", &[],
            "Deletions that gave up powering off";
        held_deletions: "metal3_delete_delayed_for_detached_total", &[],
            "Reconciles over a host whose deletion is held by deleteAction";
        ironic_not_ready: "metal3_provisioner_not_ready_total", &[],
            "Reconciles that failed while Ironic was unreachable or not ready";
        waits_for_agent_image: "metal3_waiting_for_preprov_image_total", &[],
            "Waits for a PreprovisioningImage";
        results: "controller_runtime_reconcile_total", &["controller", "result"],
            "Reconciles, by how they ended";
        errors: "controller_runtime_reconcile_errors_total", CONTROLLER,
            "Reconciles that ended in a failed request";
        webhook_requests: "controller_runtime_webhook_requests_total", &["webhook", "code"],
            "Admission requests, by HTTP status";
        queue_adds: "workqueue_adds_total", QUEUE, "Reconciles that were queued";
        queue_retries: "workqueue_retries_total", QUEUE, "Reconciles that set a timer for another";
    }
    HistogramVec {
        register_time: "metal3_operation_register_duration_seconds", HOST,
            "Time spent registering", DEFAULT_BUCKETS;
        inspect_time: "metal3_operation_inspect_duration_seconds", HOST,
            "Time spent inspecting", SLOW;
        provision_time: "metal3_operation_provision_duration_seconds", HOST,
            "Time spent provisioning", SLOW;
        deprovision_time: "metal3_operation_deprovision_duration_seconds", HOST,
            "Time spent deprovisioning", SLOW;
        reconcile_time: "controller_runtime_reconcile_time_seconds", CONTROLLER,
            "How long a reconcile took", RECONCILE_BUCKETS;
        webhook_time: "controller_runtime_webhook_latency_seconds", &["webhook"],
            "How long an admission request took", DEFAULT_BUCKETS;
        queue_wait: "workqueue_queue_duration_seconds", QUEUE,
            "How long a reconcile waited to start", QUEUE_BUCKETS;
        queue_work: "workqueue_work_duration_seconds", QUEUE, "How long a reconcile took", QUEUE_BUCKETS;
    }
    GaugeVec {
        most_workers: "controller_runtime_max_concurrent_reconciles", CONTROLLER,
            "How many reconciles may run at once";
        workers: "controller_runtime_active_workers", CONTROLLER, "Reconciles that are running";
        queue_depth: "workqueue_depth", QUEUE, "Reconciles that are waiting to start";
        queue_unfinished: "workqueue_unfinished_work_seconds", QUEUE,
            "The ages of the running reconciles, added up";
        queue_longest: "workqueue_longest_running_processor_seconds", QUEUE,
            "The age of the oldest running reconcile";
        leading: "leader_election_master_status", &["name"], "1 while this process holds the lease";
        hosts: "pyrite_hosts", &["namespace", "state", "operational_status", "error_type"],
            "Hosts in each state, operational status and type of error";
        failed: "pyrite_host_error", &["namespace", "host", "error_type"], "1 for each host with an error";
        in_doubt: "pyrite_host_in_doubt", &["namespace", "host", "reason"], "1 for each host in doubt";
        unreachable: "pyrite_host_bmc_unreachable", HOST, "1 for each host whose BMC does not answer";
        critical: "pyrite_host_health_critical", HOST, "1 for each host whose BMC reports critical health";
        busy: "pyrite_host_busy_seconds", &["namespace", "host", "state", "operational_status"],
            "How long each busy host has been in its state";
        slots: "pyrite_provisioning_slots", &["count"], "The provisioning slots that are used, and their limit";
        ironic_up: "pyrite_ironic_up", &[], "1 if Ironic answered the last look at its nodes";
        machines: "pyrite_machines", &["namespace", "phase"], "Machines in each phase";
        replicas: "pyrite_pool_replicas", &["kind", "namespace", "name", "count"],
            "The desired, current, ready and updated Machines of a set or a deployment";
    }
}
