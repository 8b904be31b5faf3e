declare module "go-glue";
