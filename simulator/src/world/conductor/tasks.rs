//! What a plan can have the conductor do once the time has come.

use serde::{Deserialize, Serialize};

use super::plan::{Plan, Planned};
use crate::resource::Id;
use crate::world::World;

/// What a task may return: nothing, a failure, or operations to put first in the plan.
trait Outcome {
    fn planned(self) -> Planned;
}

impl Outcome for () {
    fn planned(self) -> Planned {
        Ok(Vec::new())
    }
}

impl Outcome for Plan {
    fn planned(self) -> Planned {
        Ok(self)
    }
}

impl<T: Outcome> Outcome for Result<T, String> {
    fn planned(self) -> Planned {
        self?.planned()
    }
}

fn run<T: Outcome>(world: &mut World, id: Id, task: fn(&mut World, Id) -> T) -> Planned {
    task(world, id).planned()
}

macro_rules! tasks {
    ($($variant:ident = $name:literal => $function:expr,)*) => {
        /// Snapshots hold the quoted names, so none may ever change or go.
        #[derive(Clone, Copy, Serialize, Deserialize)]
        pub enum Task {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Task {
            pub(super) fn run(self, world: &mut World, id: Id) -> Planned {
                match self {
                    $(Self::$variant => run(world, id, $function),)*
                }
            }
        }
    };
}

tasks! {
    Adopt = "adopt" => World::adopt,
    AgentCallsIn = "agent_calls_in" => World::agent_calls_in,
    AttachLiveImage = "attach_live_image" => World::attach_live_image,
    AwaitCleaningAgent = "await_cleaning_agent" => World::await_cleaning_agent,
    CleanAutomatically = "clean_automatically" => World::clean_automatically,
    CleanUpAgentBoot = "clean_up_agent_boot" => World::clean_up_agent_boot,
    CleanUpDeployment = "clean_up_deployment" => World::clean_up_deployment,
    CleanUpRescue = "clean_up_rescue" => World::clean_up_rescue,
    ConcludeCleaning = "conclude_cleaning" => World::conclude_cleaning,
    ConcludeInspection = "conclude_inspection" => World::conclude_inspection,
    ConcludeServicing = "conclude_servicing" => World::conclude_servicing,
    DismissInspector = "dismiss_inspector" => World::dismiss_inspector,
    EndDeploySteps = "end_deploy_steps" => World::end_deploy_steps,
    FinishStep = "finish_step" => World::finish_step,
    ForgetAgent = "forget_agent" => |world, id| world.nodes[id].forget_agent(),
    ForgetAsyncStep = "forget_async_step" => |world, id| world.nodes[id].forget_async_step(),
    ForgetCleaning = "forget_cleaning" => World::forget_cleaning,
    ForgetInstance = "forget_instance" => World::forget_instance,
    ForgetServicing = "forget_servicing" => World::forget_servicing,
    GiveToken = "give_token" => World::give_token,
    InsertBootMedia = "insert_boot_media" => World::insert_boot_media,
    InspectByBmc = "inspect_by_bmc" => World::inspect_by_bmc,
    LeaveFailedCleanStep = "leave_failed_clean_step" => World::leave_failed_clean_step,
    LeaveFailedServiceStep = "leave_failed_service_step" => World::leave_failed_service_step,
    LeaveRescue = "leave_rescue" => World::leave_rescue,
    NeedInspector = "need_inspector" => World::need_inspector,
    NextStep = "next_step" => World::next_step,
    PrepareAgentBoot = "prepare_agent_boot" => World::prepare_agent_boot,
    PrepareCleaning = "prepare_cleaning" => World::prepare_cleaning,
    PrepareDeployment = "prepare_deployment" => World::prepare_deployment,
    PrepareInstanceBoot = "prepare_instance_boot" => World::prepare_instance_boot,
    PrepareRamdisk = "prepare_ramdisk" => World::prepare_ramdisk,
    PrepareServicing = "prepare_servicing" => World::prepare_servicing,
    RecordRescueAbort = "record_rescue_abort" => World::record_rescue_abort,
    RemoveVolumeTargets = "remove_volume_targets" => World::remove_volume_targets,
    ResolveImage = "resolve_image" => World::resolve_image,
    RunAgentHooks = "run_agent_hooks" => World::run_agent_hooks,
    SettleBootMode = "settle_boot_mode" => World::settle_boot_mode,
    SettleDeploySteps = "settle_deploy_steps" => World::settle_deploy_steps,
    StartCleanSteps = "start_clean_steps" => World::start_clean_steps,
    StartDeployment = "start_deployment" => World::start_deployment,
    StartInspector = "start_inspector" => World::start_inspector,
    StartServiceSteps = "start_service_steps" => World::start_service_steps,
    TearDownCleaning = "tear_down_cleaning" => World::tear_down_cleaning,
    TearDownService = "tear_down_service" => World::tear_down_service,
    Verify = "verify" => World::verify,
}
