//! The fields of the resources that need no node.

use super::Habits;
use super::spec::uses::*;
use super::spec::*;
use crate::Microversion as V;

const SWITCH: Spec = a(Kind::Boolean).preset(Preset::Flag(false)).null(Null::Resets);

fields! {
    ChassisField: Chassis, Habits::of("Chassis", "chassis"), brief [Uuid, Description] {
        Uuid = UUID.unique() => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Description = TEXT.up_to(255) => "Free text.",
        Extra = OBJECT => "For the client's own use.",
        Nodes = LINKS.shaped("NestedLinks") => "Links to its nodes, inside a second list.",
    }
}

fields! {
    AllocationField: Allocations, Habits::of("Allocation", "allocations"), brief [] {
        Uuid = ID => "Generated unless given. It becomes the node's `instance_uuid`.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        CandidateNodes = LIST.never(PATCH).shaped("Names") => "The only nodes to choose from.",
        Extra = OBJECT => "For the client's own use.",
        LastError = TEXT.read_only() => "Why no node was found.",
        Name = TEXT.unique() => "Stands for the UUID in paths. A node of the same name is preferred.",
        Node = TEXT.only(CREATE).unknown_before(V::BACKFILL) => "A deployed node to record the allocation for.",
        NodeUuid = REFERENCE.read_only() => "The node that it holds.",
        Owner = TEXT.never(PATCH).since(V::ALLOCATION_OWNER).unguarded(SORT).unknown(SELECT) => "The project whose nodes to choose from.",
        ResourceClass = TEXT.up_to(80).never(PATCH) => "The class of node wanted.",
        State = TEXT.read_only().preset(Preset::Text("allocating")) => "`allocating`, `active` or `error`.",
        Traits = LIST.never(PATCH).shaped("Traits") => "The traits that the node must have.",
    }
}

fields! {
    TemplateField: Templates, Habits::of("Deploy template", "deploy_templates"), brief [Uuid, Name] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Description = TEXT.up_to(255).only(CREATE | PATCH) => "Accepted, and never shown.",
        Extra = OBJECT => "For the client's own use.",
        Name = TEXT.required().unique().shaped("Trait") => "The trait that asks for it.",
        Steps = LIST.required().masked().shaped("TemplateSteps") => "What it adds to a deployment.",
    }
}

fields! {
    RunbookField: Runbooks, Habits::of("Runbook", "runbooks"), brief [Uuid, Name] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Description = TEXT.up_to(255).unknown_before(V::RUNBOOK_TRAITS).unguarded(SORT) => "Free text.",
        DisableRamdisk = SWITCH => "Whether its steps run without the agent.",
        Extra = OBJECT => "For the client's own use.",
        Name = a(Kind::Name).required().unique() => "Before 1.112, the trait that a node needs to use it.",
        Owner = TEXT.up_to(255) => "The project that owns it.",
        Public = SWITCH => "Whether every project may use it.",
        Steps = LIST.required().masked().shaped("RunbookSteps") => "What it cleans or services.",
        Traits = LIST.shaped("Traits").read_only().unknown_before(V::RUNBOOK_TRAITS) => "A node needs one of these to use it.",
    }
}

fields! {
    RuleField: Rules, Habits::of("Inspection rule", "inspection_rules"),
    brief [Uuid, Priority, Phase, Description] {
        Uuid = UUID.unique() => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Actions = LIST.required().shaped("RuleActions").withheld() => "What it does; null if it is sensitive.",
        Conditions = LIST.null(Null::OnlyRemoval).shaped("RuleConditions").withheld() => "What must all hold; null if it is sensitive.",
        Description = TEXT.up_to(255) => "Free text.",
        Phase = TEXT.preset(Preset::Text("main")).null(Null::OnlyRemoval).shaped("RulePhase") => "When it runs.",
        Priority = a(Kind::Integer).preset(Preset::Integer(0)).null(Null::OnlyRemoval).shaped("RulePriority") => "Higher ones run first.",
        Sensitive = SWITCH => "Whether its conditions and actions are hidden for good.",
    }
}

fields! {
    ConductorField: Conductors, Habits::of("Conductor", "conductors"),
    brief [Hostname, ConductorGroup, Alive] {
        Hostname = TEXT.read_only().unique() => "Its name.",
        CreatedAt = TIME => "When it first started.",
        UpdatedAt = TIME => "When it last showed life.",
        Alive = ON.only(SHOW | SELECT) => "Whether it is running.",
        ConductorGroup = TEXT.read_only().preset(Preset::Text("")) => "Its group.",
        Drivers = LIST.read_only() => "The hardware types that it has.",
    }
}
